// Text from a chart enters the page only through `element` and `shape`, and so only as text.

/**
 * Spells out the characters that would hide or reorder text.
 * @param {string} text
 */
function visible(text) {
  const hidden = /[\p{Cc}\p{Bidi_Control}\u200b\u2028\u2029\ufeff\ufffe\uffff]/gu;
  return text.replace(hidden, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string | false | null | undefined)[]} children
 */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, visible(value));
  for (const child of children) {
    if (child) made.append(typeof child === "string" ? visible(child) : child);
  }
  return made;
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes))
    made.setAttribute(name, visible(`${value}`));
  made.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return made;
}

/**
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 */
function byId(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`the page has no ${id}`);
}

/**
 * @template Item, Key
 * @param {Iterable<Item>} items
 * @param {(item: Item) => Key} key
 */
function grouped(items, key) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const name = key(item);
    if (!groups.get(name)?.push(item)) groups.set(name, [item]);
  }
  return groups;
}

/**
 * @template Item
 * @param {Iterable<Item>} items
 * @param {(item: Item) => string} key
 */
function sortedBy(items, key) {
  const keyed = [...items].map((item) => ({ item, key: key(item) }));
  keyed.sort((left, right) => Number(left.key > right.key) - Number(left.key < right.key));
  return keyed.map(({ item }) => item);
}

/** @param {string} typed */
function wordsOf(typed) {
  return typed.toLowerCase().split(/\s+/).filter(Boolean);
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
