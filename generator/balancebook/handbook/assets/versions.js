// Leads from an old address or an old version to the new one, and keeps a renamed game's place in the menu.
(async function () {
  "use strict";
  const root = new URL("../../", document.currentScript.src);
  const moved = document.getElementById("bb-moved");
  if (moved) return location.replace(moved.href + location.search + location.hash);

  const formerly = new Map(Object.entries(JSON.parse(document.getElementById("bb-formerly")?.textContent ?? "{}")));
  const lastFolder = (address) => decodeURIComponent(address.pathname.split("/").at(-2));
  const onMenu = (event) => {
    const link = event.target.closest?.(".md-version__link");
    const address = link && formerly.get(lastFolder(link));
    if (!address) return;
    event.preventDefault();
    event.stopPropagation();
    location.assign(new URL(address + location.hash, link.href));
  };
  addEventListener("click", onMenu, { capture: true });

  if (!JSON.parse(document.getElementById("__config")?.textContent ?? "{}").version) return;
  const versions = await fetch(new URL("../versions.json", root)).then((it) => it.json(), () => []).catch(() => []);
  const called = (name) => versions.find((it) => it.version === name || it.aliases.includes(name));
  const shown = called(lastFolder(root));
  const newest = called("latest");
  if (!shown || !newest || shown === newest) return;

  const home = new URL(`../${newest.version}/`, root);
  const link = Object.assign(document.createElement("a"), { href: home, textContent: `Go to ${newest.version}` });
  const banner = Object.assign(document.createElement("aside"), { className: "bb-banner" });
  banner.append(`This is version ${shown.version}, and not the newest release. `, link);
  // The header stays in view, wherever a link lands.
  document.querySelector(".md-header")?.append(banner);
  document.documentElement.style.scrollPaddingTop = `${banner.offsetHeight}px`;
  document.querySelector(":target")?.scrollIntoView();
  // The same page, if the newest release still has it.
  const path = location.pathname.slice(root.pathname.length);
  const pages = await fetch(new URL("sitemap.xml", home)).then((it) => it.text(), () => "");
  if (pages.includes(`/${newest.version}/${path}</loc>`)) link.href = new URL(path, home);
})();
