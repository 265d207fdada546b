/* One event or metric: its value at a time, and its total and peak in a range. */
import {addUp, cover, flagsAt, isSameSpan, slotAt, spanOf} from "./slots.js";
import {MISSING, NO_DIVISOR, SLIVER} from "./words.js";
import {all, countText, dataOf, one, roundUp, short, statusText} from "./words.js";

/**
 * @typedef {import("./slots.js").Span} Span
 * @typedef {import("./slots.js").Cover} Cover
 * @typedef {import("./slots.js").Values} Values
 * @typedef {import("./ruler.js").Ruler} Ruler
 * @typedef {{label: string, times: number[][]}} Side its slots, for each of its stores
 * @typedef {{store: number, flags: string, mean: Values, low?: Values, high?: Values,
 *     sum?: Values}} Points
 * @typedef {{side: number, steps: Points, phases?: Points, totals?: Points}} Series
 * @typedef {{bottom: number, top: number, unit: string, countUnit?: string,
 *     series: Series[]}} ChartData
 */

/* The units of every view box, as in chart_group.h. */
export const WIDTH = 100000, HEIGHT = 10000;
/* A side's stores, as there. */
export const LINES = 0, CONTEXT = 1, PHASES = 2;
const MOST_STRETCH = 50;

/**
 * The lowest and highest value, and the slot of the highest. Intervals that were cut short have
 * no part in it, and with only those it is null.
 * @type {(points: Points, slots: Cover) => {low: number, high: number, slot: number}|null}
 */
function extremes(points, slots) {
    const found = {low: Infinity, high: -Infinity, slot: -1};
    for (let slot = slots.first; slot < slots.end; slot++) {
        const low = (points.low || points.mean)[slot], high = (points.high || points.mean)[slot];
        if (typeof low !== "number" || typeof high !== "number" || flagsAt(points, slot) & SLIVER)
            continue;
        found.low = Math.min(found.low, low);
        if (high > found.high)
            Object.assign(found, {high, slot});
    }
    return found.slot < 0 ? null : found;
}

/** @param {number} flags */
const noValueText = flags => flags & MISSING ? "not counted"
    : flags & NO_DIVISOR ? "no value: its divisor is 0" : "no value";

export class Chart {
    /** @param {HTMLElement} element @param {Side[]} sides @param {Ruler} ruler */
    constructor(element, sides, ruler) {
        this.element = element;
        this.sides = sides;
        this.ruler = ruler;
        /** @type {ChartData} */
        this.data = dataOf(element);
        this.name = one(element, "b").textContent;
        this.output = one(element, "output");
        this.rowCount = 1;
        this.isContext = this.data.series[0].steps.store === CONTEXT;
        this.times = this.timesOf(this.data.series[0]);
    }

    /** @param {Series} series */
    timesOf(series, points = series.steps) {
        return this.sides[series.side].times[points.store];
    }

    /** @param {(series: Series) => string} describe */
    forSides(describe) {
        return this.data.series.map(series => {
            const label = this.sides[series.side].label;
            return (label && `${label}: `) + describe(series);
        }).join("\n");
    }

    /**
     * A phase has points of its own, which are exact even where the steps are merged.
     * @param {Series} series @param {Span} range
     */
    pointsIn(series, range) {
        const phase = series.phases && cover(this.timesOf(series, series.phases), range);
        if (series.phases && phase && isSameSpan(phase, range))
            return {points: series.phases, slots: phase};
        return {points: series.steps, slots: cover(this.timesOf(series), range)};
    }

    /** @param {number} time @param {boolean} full */
    valuesAt(time, full) {
        return this.forSides(series => {
            const points = series.steps, times = this.timesOf(series), slot = slotAt(times, time);
            const [mean, low, high, sum] = [points.mean, points.low, points.high, points.sum]
                .map(values => values && values[slot]);
            const flags = flagsAt(points, slot);
            if (typeof mean !== "number")
                return noValueText(flags);
            let text = short(mean) + (full ? ` ${this.data.unit}`.trimEnd() : "");
            if (typeof low === "number" && typeof high === "number" && high > low)
                text += ` (${short(low)} to ${short(high)})`;
            text += statusText(flags);
            if (!full)
                return text;
            return [text,
                typeof sum === "number" && `count ${countText(sum, flags, this.data.countUnit)}`,
                this.ruler.spanText(spanOf(times, slot)),
                flags & SLIVER && "cut short, so it is no peak"].filter(Boolean).join("\n");
        });
    }

    /** @param {number} time */
    describe(time) {
        return this.valuesAt(time, true);
    }

    /**
     * The whole run's totals are those of the text: scaled once, and with counts that came late.
     * @param {Series} series @param {Span} range
     */
    totalsIn(series, range) {
        const points = series.totals, times = points ? this.timesOf(series, points) : [];
        const slots = cover(times, range), steps = this.timesOf(series);
        const isWhole = points && slots && slots.end - slots.first === times.length / 2 &&
            range.from <= steps[0] && range.to >= steps[steps.length - 1];
        return isWhole ? {points, slots} : this.pointsIn(series, range);
    }

    /**
     * Null without a count.
     * @param {Series} series @param {Span} range
     */
    totalText(series, range) {
        const {points, slots} = this.totalsIn(series, range);
        const {sum, flags} = points && slots ? addUp(points, slots) : {sum: null, flags: 0};
        const gap = this.ruler.gapFlag(range, series.side);
        return sum === null ? null : countText(sum, flags | gap, this.data.countUnit);
    }

    /**
     * A metric over a range is not the mean of its steps, so it only has a low and a peak.
     * @param {Span} range
     */
    summary(range) {
        return this.forSides(series => {
            const {points, slots} = this.pointsIn(series, range);
            const total = this.totalText(series, range), found = slots && extremes(points, slots);
            const flags = slots ? addUp(points, slots).flags : 0;
            if (total)
                return `total ${total}` + (found ? `\npeak ${short(found.high)}` : "");
            return found ? `low ${short(found.low)}, peak ${short(found.high)}${statusText(flags)}`
                : noValueText(flags);
        });
    }

    /**
     * The slot of the first side's peak, or null.
     * @param {Span} view
     */
    peakIn(view) {
        const slots = cover(this.times, view);
        const found = slots && extremes(this.data.series[0].steps, slots);
        return found && found.slot;
    }

    /**
     * Fits the height to what is in view, so that a spike elsewhere hides nothing.
     * @param {Span} view
     */
    show(view) {
        const {bottom, top} = this.data;
        let highest = top / MOST_STRETCH;
        for (const series of this.data.series) {
            const slots = cover(this.timesOf(series), view);
            const found = slots && extremes(series.steps, slots);
            highest = Math.max(highest, found ? found.high : top);
        }
        const step = roundUp(highest / 10);
        const shown = bottom < 0 ? top : Math.min(top, Math.ceil(highest / step) * step);
        const stretch = bottom < 0 ? 1 : top / shown;
        for (const group of all(this.element, ".values"))
            group.setAttribute("transform", `matrix(1 0 0 ${stretch} 0 ${HEIGHT * (1 - stretch)})`);
        one(this.element, ".scale span").textContent = short(shown);
    }
}
