import sqlite3

from flask import Flask, abort, redirect, render_template, session

app = Flask(__name__)
app.secret_key = "for a test"


def query(sql):
    with sqlite3.connect("teas.db") as database:
        return database.execute(sql).fetchall()


@app.get("/")
def home():
    return render_template("index.html", teas=query("SELECT * FROM teas"), greeting=session.get("greeting", ""))


@app.get("/add")
def add():
    query("INSERT INTO teas VALUES ('Assam')")
    session["greeting"] = "Enjoy"
    return redirect("/")


@app.get("/teas/<int:number>")
def tea(number):
    abort(404)


@app.post("/brew")
def brew():
    return str(query("SELECT * FROM pots"))


if __name__ == "__main__":
    query("CREATE TABLE IF NOT EXISTS teas (name)")
    app.run(debug=True, port=5001)
