/* Numbers, times and statuses as text, and the few ways in which the script touches the page. */

/** @type {(root: ParentNode, selector: string) => HTMLElement[]} */
export const all = (root, selector) => Array.from(root.querySelectorAll(selector));

/** @type {(root: ParentNode, selector: string) => HTMLElement} */
export const one = (root, selector) => all(root, selector)[0];

/** @param {HTMLElement} element */
export const dataOf = element => JSON.parse(one(element, ":scope > script").textContent || "");

/** @type {(parent: HTMLElement, tag: string, text?: string, kind?: string) => HTMLElement} */
export function append(parent, tag, text = "", kind = "") {
    const child = parent.appendChild(document.createElement(tag));
    child.textContent = text;
    child.className = kind;
    return child;
}

/** @param {number} share */
export const percent = share => `${100 * share}%`;

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * The least of 1, 2 and 5 times a power of ten that is at least `value`.
 * @param {number} value
 */
export function roundUp(value) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * ([1, 2, 5].find(digit => value / power <= digit) || 10);
}

/** @param {number} value */
export function short(value, digits = 4) {
    const step = clamp(Math.floor(Math.log10(Math.abs(value)) / 3), 0, 5);
    const prefix = ["", " k", " M", " G", " T", " P"][step];
    return Number((value / 1000 ** step).toPrecision(digits)) + prefix;
}

/** @type {(value: number, decimals: number) => string} */
export const grouped = (value, decimals) => value.toLocaleString("en-US",
    {minimumFractionDigits: decimals, maximumFractionDigits: decimals});

/**
 * With the digits of the text report.
 * @param {number} value
 */
export function inFull(value) {
    const size = Math.abs(value);
    return grouped(value, Number.isInteger(value) ? 0 : size >= 100 ? 2 : size >= 0.01 ? 3 : 6);
}

/* The flags of a point, as in store.h and page_points.h. */
export const SCALED = 1, MISSING = 2, NO_DIVISOR = 4, SLIVER = 8;

/** @param {number} flags */
export const statusText = flags =>
    ["", ", scaled", ", partial", ", scaled and partial"][flags & (SCALED | MISSING)];

/**
 * A sum of scaled intervals is close to the range scaled as a whole, but not the same, so it has
 * few digits.
 * @type {(count: number, flags: number, unit?: string, rounded?: boolean) => string}
 */
export function countText(count, flags, unit = "", rounded = false) {
    const rough = count !== 0 && (rounded || flags & SCALED);
    const number = rough ? `about ${unit ? inFull(Number(count.toPrecision(3))) : short(count, 3)}`
        : inFull(count);
    return `${number} ${unit}`.trimEnd() + statusText(flags);
}

/**
 * The decimals that tell apart times this far from each other.
 * @param {number} step
 */
export const decimalsFor = step => clamp(-Math.floor(Math.log10(step) + 1e-9), 0, 6);

/**
 * A time of day, from the seconds since some midnight.
 * @type {(time: number, decimals: number) => string}
 */
export const clockText = (time, decimals) => new Date(Math.round(time * 1000)).toISOString()
    .slice(11, decimals ? 20 + Math.min(decimals, 3) : 19);
