// How a player's squares are marked. A picture is kept in this browser, under the player's name, and never goes into a link.
import { button, element, field, select } from "../page/dom.js";
import { load, save } from "../page/storage.js";
import { capital } from "../words.js";

const PICTURE_SIDE = 96;
const TOKENS = ["★", "♥", "♣", "♠", "♦", "●", "▲", "☀", "♞", "♫"];

/** @param {Player} player */
const pictureKey = (player) => `picture of ${player.name}`;

/** @param {string[][]} colours each one's name and code @param {Player} player */
export function marker(colours, player) {
  const picture = load(pictureKey(player), "");
  const shown = picture ? element("img", { src: picture, alt: "" }) : player.sign;
  return element("span", { class: "bb-disc", style: `background:${colours[player.colour][1]}`, "aria-hidden": "true" }, shown);
}

/** The middle of the picture, as a small square. @param {File} file */
async function thumbnail(file) {
  const image = await createImageBitmap(file);
  const canvas = element("canvas", { width: PICTURE_SIDE, height: PICTURE_SIDE });
  const side = Math.min(image.width, image.height);
  canvas.getContext("2d")?.drawImage(image, (image.width - side) / 2, (image.height - side) / 2, side, side, 0, 0, PICTURE_SIDE, PICTURE_SIDE);
  return canvas.toDataURL();
}

/** @param {string} name */
const initialsOf = (name) => name.split(/\s+/).slice(0, 2).map((it) => [...it][0]?.toUpperCase() ?? "").join("");

/** @type {NonNullable<Engine["markerForm"]>} */
export function markerForm({ extras }, players, seat, onChange) {
  const player = players[seat];
  const others = players.filter((it) => it !== player);
  /** Whether the designer or the page gave it, so that it may follow the name. @param {string} name */
  const isGiven = (name) => !player.sign || [initialsOf(name), `${initialsOf(name)}${seat + 1}`].includes(player.sign) || extras.players.some((/** @type {Player} */ it) => it.sign === player.sign && !TOKENS.includes(it.sign));
  /** @param {string} former */
  const onRenamed = (former) => {
    if (!isGiven(former)) return;
    const initials = initialsOf(player.name);
    sign.value = player.sign = initials && others.every((it) => it.sign !== initials) ? initials : `${initials}${seat + 1}`;
  };
  /** No two markers may have one colour, or one sign. @param {Partial<Player>} edit */
  const change = (edit) => {
    const twin = others.find((it) => it.colour === edit.colour || (edit.sign && it.sign === edit.sign));
    note.textContent = twin ? `${twin.name} has that already.` : "";
    if (!twin) Object.assign(player, edit);
    colour.value = String(player.colour);
    if (document.activeElement !== sign) sign.value = player.sign;
    onChange();
  };
  const colours = extras.colours.map(/** @param {string[]} colour @param {number} n */ ([name], n) => [n, capital(name)]);
  const sign = element("input", { value: player.sign, maxlength: 3, size: 3 });
  sign.oninput = () => change({ sign: sign.value });

  const file = element("input", { type: "file", accept: "image/*" });
  const note = element("small", { role: "status" });
  /** @param {string} picture */
  const keep = (picture) => {
    save(pictureKey(player), picture);
    [remove.hidden, file.value, note.textContent] = [!picture, "", ""];
    onChange();
  };
  const remove = button({ class: "bb-plain" }, () => keep(""), "Remove the picture");
  remove.hidden = !load(pictureKey(player), "");
  file.onchange = () => file.files?.length && thumbnail(file.files[0]).then(keep, () => (note.textContent = "That file is not a picture."));
  const colour = select(colours, player.colour, (it) => change({ colour: Number(it) }));
  const fields = [
    field("Colour", colour),
    field("Initials", sign),
    field("Or a token", select([["", "Choose"], ...TOKENS.map((it) => [it, it])], player.sign, (it) => change({ sign: it }))),
    field("Or a picture, which stays on this device", file),
    remove,
    note,
  ];
  return { fields, onRenamed };
}
