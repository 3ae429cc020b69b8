#!/bin/sh
# Stands for npm, yarn, pnpm and pip. The packages are installed already, and there is no network.
case "${0##*/} $1" in
*" install" | *" i" | *" ci" | *" add" | "yarn ") exit 0 ;;
pip*) echo "pip $1 cannot run in evalray's sandbox" >&2 && exit 1 ;;
npm*) exec node /sandbox/npm/bin/npm-cli.js "$@" ;;
npx*) while [ "${1#-}" != "$1" ]; do shift; done && exec "$@" ;;
*" run") exec npm "$@" ;;
*) exec npm run "$@" ;;
esac
