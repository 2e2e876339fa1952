// Agents write most of what the extension shows. These functions keep it text.

/** What the gateway's cards mark as hidden: controls, odd spaces, and whatever is drawn as nothing. */
const hidden = /(?![ \n\t])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC\u{1D159}]/gu;

/** An emoji needs its joiners and selectors, in running text. */
const emojiOrHidden = new RegExp(
  String.raw`(\p{Extended_Pictographic}\p{Emoji_Modifier}?\uFE0F?(?:\u200D\p{Extended_Pictographic}\p{Emoji_Modifier}?\uFE0F?)*)|${hidden.source}`,
  "gu",
);

function mark(character: string): string {
  return `‹U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}›`;
}

/** For text that must be read exactly. Each hidden character becomes a mark such as ‹U+202E›. */
export function reveal(text: string): string {
  return text.replace(hidden, mark);
}

/** Is reveal for running text: it spares emoji and CRLF. */
export function prose(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(emojiOrHidden, (found, emoji?: string) => emoji ?? mark(found));
}

/**
 * Makes one line for VS Code's own labels, tooltips and notifications, ending in … if it is cut.
 * They have no escape in common for `$(icon)` and `[link](command:…)`, so a
 * space of no width goes before the bracket. Apply it once, to the finished line.
 */
export function label(text: string, most = 300): string {
  const characters = [...prose(text).replace(/[ \n\t]+/g, " ").trim()];
  const line = characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("");
  return line.replace(/([$\]])\(/g, "$1\u200B(");
}

export function count(n: number, noun: string): string {
  return `${n} ${noun}${n === 1 ? "" : "s"}`;
}

/** Writes a length of time as 3d, 5h, 12m or <1m. */
export function span(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes >= 48 * 60) {
    return `${Math.floor(minutes / (24 * 60))}d`;
  }
  if (minutes >= 120) {
    return `${Math.floor(minutes / 60)}h`;
  }
  return minutes >= 1 ? `${minutes}m` : "<1m";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
