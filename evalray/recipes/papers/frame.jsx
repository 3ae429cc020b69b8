import { Component, useEffect, useState } from "react";
import { blocks, title } from "./contents.js";

/** A block that throws leaves the others usable. Its error is still reported as uncaught. */
class Fence extends Component {
  state = { failed: false };

  static getDerivedStateFromError() {
    return { failed: true };
  }

  componentDidCatch(error) {
    reportError(error);
  }

  render() {
    return this.state.failed ? null : this.props.children;
  }
}

export default function App() {
  const [open, setOpen] = useState(0);
  const { name, View, page } = blocks[open];
  useEffect(() => void (document.title = title), []);
  return (
    <div className="min-h-screen bg-slate-50 text-slate-900">
      {blocks.length > 1 && (
        <header className="border-b border-slate-200 bg-white">
          <div className="mx-auto max-w-6xl px-6 pt-5">
            <h1 className="text-xl font-semibold">{title}</h1>
            <nav className="mt-2 flex flex-wrap gap-x-6">
              {blocks.map((block, at) => (
                <button
                  key={at}
                  aria-current={at === open}
                  className={`border-b-2 py-3 text-sm font-medium ${
                    at === open ? "border-indigo-600 text-indigo-700" : "border-transparent text-slate-600"
                  }`}
                  onClick={() => setOpen(at)}
                >
                  {block.name}
                </button>
              ))}
            </nav>
          </div>
        </header>
      )}
      <main className="mx-auto max-w-6xl p-6">
        <Fence key={open}>{View ? <View /> : <iframe title={name} srcDoc={page} className="h-[85vh] w-full" />}</Fence>
      </main>
    </div>
  );
}
