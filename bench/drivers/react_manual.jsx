// A manual with history routes, which fetches its contents and each page's Markdown.
import { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import Markdown from "react-markdown";
import { BrowserRouter, NavLink, Route, Routes, useParams } from "react-router";
import gfm from "remark-gfm";

function useFetched(url, read) {
  const [value, setValue] = useState();
  useEffect(() => void fetch(url).then((answer) => (answer.ok ? answer[read]() : null)).then(setValue), [url]);
  return value;
}

function Page({ contents }) {
  const { name = "README" } = useParams();
  const text = useFetched(`/${name}.md`, "text");
  if (text === undefined) return <p>Loading…</p>;
  return (
    <article className="markdown-section">
      <title>{new Map(contents).get(name) ?? "Manual"}</title>
      {text === null ? <h1>Not found</h1> : <Markdown remarkPlugins={[gfm]}>{text}</Markdown>}
    </article>
  );
}

function Manual() {
  const contents = useFetched("/contents.json", "json");
  return contents && (
    <main>
      <nav className="sidebar">
        <ul>{contents.map(([name, title]) => <li key={name}><NavLink to={`/${name}`}>{title}</NavLink></li>)}</ul>
      </nav>
      <section className="content">
        <Routes><Route path="/:name?" element={<Page contents={contents} />} /></Routes>
      </section>
    </main>
  );
}

createRoot(document.getElementById("root")).render(<BrowserRouter><Manual /></BrowserRouter>);
