# Runs the line $2 in the folder $1, and sends the app's files back.
(cd "app/$1" && sh -c "$2") >&2 || exit
tar -c --hard-dereference --exclude=__pycache__ -C app . || true
