// Searches the book section by section. Sphinx's own search knows only which page holds a word.
// SECTIONS comes from the build, and Stemmer and stopwords from Sphinx.

addEventListener("DOMContentLoaded", () => {
  const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
  const field = document.querySelector(".bd-search-container input");
  field.value = query;
  field.focus();
  if (!query) return;

  const stemmer = new Stemmer();
  const stems = new Map();
  const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const stem = (word) => stems.get(word) ?? stems.set(word, stemmer.stemWord(word)).get(word);
  const telling = wordsOf(query).filter((word) => !new Set(stopwords).has(word) && word !== "s");
  const asked = telling.length ? telling : wordsOf(query);
  const phrase = ` ${wordsOf(query).join(" ")}`;

  function score({ title, text, address }) {
    const [inTitle, inText] = [wordsOf(title), wordsOf(text)];
    let sum = 0;
    for (const word of asked) {
      const fits = (other) => stem(other) === stem(word) || (word.length > 2 && other.startsWith(word));
      const count = inText.filter(fits).length;
      if (!count && !inTitle.some(fits)) return 0;
      sum += Math.log1p(count) + inTitle.some(fits) * (3 + 2 / inTitle.length);
    }
    if (sum && ` ${inText.join(" ")}`.includes(phrase)) sum += 3;
    return sum * (address.startsWith("notebooks/") ? 1.6 : 1);
  }

  function result({ page, title, text, address }) {
    const lower = text.toLowerCase();
    const at = [query.toLowerCase(), ...asked.map(stem)].map((w) => lower.indexOf(w, title.length));
    const from = text.lastIndexOf(" ", Math.max((at.find((i) => i >= 0) ?? 0) - 60, title.length));
    const link = element("a", { href: address }, page === title ? page : `${page} › ${title}`);
    link.onclick = () => localStorage.setItem("sphinx_highlight_terms", asked.join(" "));
    return element("li", {}, link, element("p", {}, `…${text.substr(from + 1, 200)}…`));
  }

  const found = SECTIONS.map((section) => ({ ...section, score: score(section) }))
    .filter((section) => section.score)
    .sort((a, b) => b.score - a.score);
  const count = found.length === 1 ? "1 section" : `${found.length || "No"} sections`;
  document
    .getElementById("found")
    .append(element("p", {}, `${count} found.`), element("ol", {}, ...found.map(result)));
});
