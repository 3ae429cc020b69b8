"""Does the app keep to the brand's colours? Each task gives them in its `palette` column."""
