"""An agent asks with a generated form, and the database says whether it worked."""
