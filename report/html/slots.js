/*
 * Slots of time, given as each one's start and end in turn. As with `report --time`, a range has
 * the slots whose midpoints are in it, and nothing is split.
 */

/**
 * @typedef {{from: number, to: number}} Span
 * @typedef {Span & {first: number, end: number}} Cover slots, and the time that they take
 * @typedef {(number|null)[]} Values
 */

/* Times are written in whole microseconds. */
const SAME_TIME = 2e-6;

/** @type {(times: number[], slot: number) => Span} */
export const spanOf = (times, slot) => ({from: times[2 * slot], to: times[2 * slot + 1]});

/** @param {Span} span */
export const middleOf = span => (span.from + span.to) / 2;

/** @type {(a: Span, b: Span) => boolean} */
export const isSameSpan = (a, b) =>
    Math.abs(a.from - b.from) < SAME_TIME && Math.abs(a.to - b.to) < SAME_TIME;

/**
 * The slot that holds `time`, or -1.
 * @type {(times: number[], time: number) => number}
 */
export function slotAt(times, time) {
    const end = times.findIndex((edge, i) => i % 2 === 1 && edge >= time);
    return end > 0 && times[end - 1] <= time ? (end - 1) / 2 : -1;
}

/**
 * If no midpoint is in the range, the slot around its middle. Null if there is none either.
 * @type {(times: number[], range: Span) => Cover|null}
 */
export function cover(times, range) {
    let first = 0;
    while (middleOf(spanOf(times, first)) < range.from)
        first++;
    let end = first;
    while (middleOf(spanOf(times, end)) < range.to)
        end++;
    if (first === end) {
        first = slotAt(times, middleOf(range));
        end = first + 1;
    }
    return first < 0 ? null : {first, end, from: times[2 * first], to: times[2 * end - 1]};
}

/** @type {(points: {flags: string}, slot: number) => number} */
export const flagsAt = (points, slot) => parseInt(points.flags[slot] || "0", 16);

/**
 * The sum is null if no slot has a value.
 * @type {(points: {flags: string, sum?: Values}, slots: Cover)
 *     => {sum: number|null, flags: number}}
 */
export function addUp(points, slots) {
    let sum = null, flags = 0;
    for (let slot = slots.first; slot < slots.end; slot++) {
        const value = points.sum && points.sum[slot];
        flags |= flagsAt(points, slot);
        if (typeof value === "number")
            sum = (sum || 0) + value;
    }
    return {sum, flags};
}
