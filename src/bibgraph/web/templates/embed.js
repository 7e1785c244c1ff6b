// Puts a list of works into another site's page, after the script element. pages/feeds.py adds the call with the data.
// It sets no style, so the list looks like the page around it.
(({ root, total, works }) => {
  const script = document.currentScript;
  const make = (tag, ...children) => {
    const made = document.createElement(tag);
    made.append(...children);
    return made;
  };
  const link = (path, text) => Object.assign(make("a", text), { href: new URL(path, script.src), dir: "auto" });
  const items = works.slice(0, Number(script.dataset.count) || undefined).map(([page, standing, title, people, source]) => {
    const mark = standing ? [make("strong", `${standing}: `)] : [];
    const details = make("small", people ? `${people} \u00b7 ${source}` : source);
    return make("li", make("p", ...mark, link(root + page, title), make("br"), details));
  });
  const all = total > items.length ? `All ${total.toLocaleString("en")} works` : "More about these works";
  const list = make("div", make("ul", ...items), make("p", total ? link("./", all) : "There are no works yet."));
  list.className = "bibgraph-works";
  script.after(list);
})
