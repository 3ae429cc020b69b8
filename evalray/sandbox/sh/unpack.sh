# Comes before each of the other scripts. The files arrive on standard input, and one byte says that they are in place.
mkdir -p app && tar -x --ignore-zeros || exit
exec </dev/null
printf .
