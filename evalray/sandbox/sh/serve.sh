# Starts the line $2 in the folder $1, behind the listening socket $3.
cd "app/$1" && exec node /sandbox/tools/gateway.cjs "$2" "$3"
