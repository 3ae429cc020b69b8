# Runs the line $1 with the prompt as its input. If evalray dies, our own input closes, and the whole group ends.
exec 3<&0
{ read -r _ <&3; kill -s KILL 0; } &
exec /bin/sh -c "$1" <"$PROMPT_FILE" 3<&-
