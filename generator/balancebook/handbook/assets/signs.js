// A sign that the reader has no font for would be an empty box, so the start of its name stands in.
// This gives a function from each sign to what should be shown.
window.bbStandIns = function (named) {
  "use strict";
  const look = (character) => {
    const canvas = Object.assign(document.createElement("canvas"), { width: 32, height: 32 });
    Object.assign(canvas.getContext("2d"), { font: "24px sans-serif" }).fillText(character, 0, 24);
    return canvas.toDataURL();
  };
  const emptyBox = look("\u{10FFFF}");
  const standIns = new Map();
  for (const { name, sign } of named) {
    if (!sign || standIns.has(sign) || look([...sign][0]) !== emptyBox) continue;
    const start = [...name].slice(0, 2).join("");
    const alike = [...standIns.values()].filter((it) => it.startsWith(start)).length;
    standIns.set(sign, alike ? start + (alike + 1) : start);
  }
  return (sign) => standIns.get(sign) ?? sign;
};
