/* Hover values and zoom for the timelines. The page is whole without this. */
"use strict";

/**
 * `times` has each slot's start and end in turn. A heat map's row begins with its CPU.
 *
 * @typedef {{times: number[], clock?: number}} Slots `clock` is the time of day at time 0
 * @typedef {Slots & {label: string}} Side
 * @typedef {{start: number, end: number, epoch: number, sides: Side[]}} ChartGroupData
 * @typedef {(number|null)[]} Values
 * @typedef {{side: number, flags: string, mean: Values, low?: Values, high?: Values}} Series
 * @typedef {{bottom: number, top: number, unit: string, series: Series[]}} ChartData
 * @typedef {Slots & {merged: boolean, unit: string, rows: Values[]}} HeatData
 * @typedef {{from: number, to: number}} Span
 */

const DAY = 86400;
/* The units of every view box, as in chart_group.h. */
const WIDTH = 100000;
const HEIGHT = 10000;

const MOST_TICKS = 7;
const DEEPEST_ZOOM = 1000;
const MOST_STRETCH = 50;
const SHORTEST_DRAG_PX = 5;
const STATUSES = ["", ", scaled", ", partial", ", scaled and partial"];

/** @type {(root: ParentNode, selector: string) => HTMLElement[]} */
const all = (root, selector) => Array.from(root.querySelectorAll(selector));

/** @type {(root: ParentNode, selector: string) => HTMLElement} */
const one = (root, selector) => all(root, selector)[0];

/** @param {HTMLElement} element */
const dataOf = element => JSON.parse(one(element, ":scope > script").textContent || "");

/** @param {number} share */
const percent = share => `${100 * share}%`;

/**
 * The least of 1, 2 and 5 times a power of ten that is at least `value`.
 * @param {number} value
 */
function roundUp(value) {
    const power = 10 ** Math.floor(Math.log10(value));
    return power * ([1, 2, 5].find(digit => value / power <= digit) || 10);
}

/** @param {number} value */
function short(value) {
    const step = Math.max(0, Math.min(5, Math.floor(Math.log10(Math.abs(value)) / 3)));
    return Number((value / 1000 ** step).toPrecision(4)) + ["", " k", " M", " G", " T", " P"][step];
}

/**
 * The decimals that tell apart times this far from each other.
 * @param {number} step
 */
const decimalsFor = step => Math.max(0, Math.min(9, -Math.floor(Math.log10(step))));

/** @type {(time: number, decimals: number) => string} */
const seconds = (time, decimals) => time.toLocaleString("en-US",
    {minimumFractionDigits: decimals, maximumFractionDigits: decimals});

/**
 * A time of day, from the seconds since some midnight.
 * @type {(time: number, decimals: number) => string}
 */
const clockText = (time, decimals) => new Date(Math.round(time * 1000)).toISOString()
    .slice(11, decimals ? 20 + Math.min(decimals, 3) : 19);

/**
 * The next round step on a clock.
 * @param {number} step
 */
const clockStep = step => step <= 10 ? roundUp(step)
    : [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200]
        .find(round => round >= step) || DAY * roundUp(Math.ceil(step / DAY));

/**
 * The slot that holds `time`, or -1.
 * @type {(times: number[], time: number) => number}
 */
function slotAt(times, time) {
    const end = times.findIndex((edge, i) => i % 2 === 1 && edge >= time);
    return end > 0 && times[end - 1] <= time ? (end - 1) / 2 : -1;
}

/** @type {(slots: Slots, slot: number) => string} */
function slotText({times, clock}, slot) {
    const [start, end] = times.slice(2 * slot);
    const decimals = decimalsFor((end - start) / 10);
    if (clock !== undefined)
        return `${clockText(clock + start, decimals)} to ${clockText(clock + end, decimals)}`;
    return `${seconds(start, decimals)} to ${seconds(end, decimals)} s`;
}

class Chart {
    /** @param {HTMLElement} element @param {Side[]} sides */
    constructor(element, sides) {
        this.element = element;
        this.sides = sides;
        /** @type {ChartData} */
        this.data = dataOf(element);
        this.output = one(element, "output");
        this.resting = this.output.textContent;
    }

    /** @param {number} time @param {boolean} full */
    valuesAt(time, full) {
        return this.data.series.map(series => {
            const {label, times} = this.sides[series.side];
            const slot = slotAt(times, time);
            const [mean, low, high] =
                [series.mean, series.low, series.high].map(values => values && values[slot]);
            let text = label && `${label}: `;
            if (typeof mean !== "number")
                return `${text}no value`;
            text += short(mean) + (full ? ` ${this.data.unit}`.trimEnd() : "");
            if (typeof low === "number" && typeof high === "number" && high > low)
                text += ` (${short(low)} to ${short(high)})`;
            text += STATUSES[Number(series.flags[slot])];
            return full ? `${text}\n${slotText(this.sides[series.side], slot)}` : text;
        }).join("\n");
    }

    /**
     * Fits the height to what is in view, so that a spike elsewhere hides nothing.
     * @param {Span} view
     */
    fit(view) {
        const {bottom, top, series} = this.data;
        let highest = top / MOST_STRETCH;
        for (const {side, mean, high} of series) {
            const times = this.sides[side].times;
            (high || mean).forEach((value, slot) => {
                if (times[2 * slot] < view.to && times[2 * slot + 1] > view.from)
                    highest = Math.max(highest, value || 0);
            });
        }
        const step = roundUp(highest / 10);
        const shown = bottom < 0 ? top : Math.min(top, Math.ceil(highest / step) * step);
        const stretch = bottom < 0 ? 1 : top / shown;
        for (const group of all(this.element, ".values"))
            group.setAttribute("transform", `matrix(1 0 0 ${stretch} 0 ${HEIGHT * (1 - stretch)})`);
        one(this.element, ".scale span").textContent = short(shown);
    }
}

/** @type {(data: HeatData, time: number, down: number) => string} */
function heatText(data, time, down) {
    const last = data.rows.length - 1;
    const row = data.rows[Math.max(0, Math.min(last, Math.floor(down * data.rows.length)))];
    const slot = slotAt(data.times, time);
    const value = slot < 0 ? null : row[slot + 1];
    if (typeof value !== "number")
        return `CPU${row[0]}: no value`;
    return `CPU${row[0]}: ${data.merged ? "up to " : ""}${short(value)} ${data.unit}\n` +
        slotText(data, slot);
}

class ChartGroup {
    /** @param {HTMLElement} element */
    constructor(element) {
        /** @type {ChartGroupData} */
        const data = dataOf(element);
        this.element = element;
        this.whole = {from: data.start, to: data.end};
        this.view = this.whole;
        this.epoch = data.epoch;
        this.clock = data.sides[0].clock || 0;
        this.charts = all(element, ".chart").map(chart => new Chart(chart, data.sides));
        this.marks = all(element, ".marks span").map(span => {
            const left = parseFloat(span.style.left) / 100;
            const right = left + parseFloat(span.style.width) / 100;
            return {span, from: this.timeAt(left), to: this.timeAt(right)};
        });
        this.tooltip = element.appendChild(document.createElement("div"));
        this.tooltip.className = "tooltip";
        this.tooltip.hidden = true;
        /** @type {number|null} Where a drag began, as a share of the width. */
        this.anchor = null;

        for (const chart of this.charts)
            this.listen(chart.element, time => chart.valuesAt(time, true));
        for (const map of all(element, ".heat")) {
            const heat = dataOf(map);
            this.listen(map, (time, down) => heatText(heat, time, down));
        }
        one(element, "button").addEventListener("click", () => this.zoom(this.whole));
        element.classList.add("live");
        one(element, ".controls").hidden = false;
        if (this.epoch)
            this.drawTicks();
        this.describeView();
    }

    /** @param {number} share */
    timeAt(share) {
        return this.view.from + share * (this.view.to - this.view.from);
    }

    /** @param {number} time */
    shareOf(time) {
        return Math.max(0, Math.min(1, (time - this.view.from) / (this.view.to - this.view.from)));
    }

    /** @param {HTMLElement} figure @param {(time: number, down: number) => string} describe */
    listen(figure, describe) {
        const plot = one(figure, ".plot");
        /** @param {PointerEvent} event */
        const track = event => {
            const box = plot.getBoundingClientRect();
            const share = Math.max(0, Math.min(1, (event.clientX - box.left) / box.width));
            const text = describe(this.timeAt(share), (event.clientY - box.top) / box.height);
            this.hover(share, `${one(figure, "b").textContent}\n${text}`, event);
            return share;
        };
        plot.addEventListener("pointermove", track);
        plot.addEventListener("pointerdown", event => {
            this.anchor = event.button ? null : track(event);
            plot.setPointerCapture(event.pointerId);
        });
        plot.addEventListener("pointerup", event => {
            const anchor = this.anchor;
            this.anchor = null;
            const share = track(event);
            if (anchor === null || Math.abs(share - anchor) * plot.clientWidth < SHORTEST_DRAG_PX)
                return;
            const [from, to] = [anchor, share].sort((a, b) => a - b).map(end => this.timeAt(end));
            this.zoom({from, to});
        });
        /* A finger leaves as soon as it lifts, and its values must stay to be read. */
        plot.addEventListener("pointerleave", event => {
            if (event.pointerType !== "touch")
                this.rest();
        });
        plot.addEventListener("pointercancel", () => this.rest());
        plot.addEventListener("dblclick", () => this.zoom(this.whole));
    }

    /** @param {number} share @param {string} text @param {PointerEvent} event */
    hover(share, text, event) {
        const time = this.timeAt(share);
        const anchor = this.anchor === null ? share : this.anchor;
        this.element.classList.add("hovering");
        this.element.style.setProperty("--from", percent(Math.min(share, anchor)));
        this.element.style.setProperty("--width", percent(Math.abs(share - anchor)));
        for (const chart of this.charts)
            chart.output.textContent = chart.valuesAt(time, false);
        const names = this.marks.filter(mark => mark.from <= time && time < mark.to)
            .map(mark => mark.span.textContent);
        const tooltip = this.tooltip;
        tooltip.textContent = [text, ...names].join("\n");
        tooltip.hidden = false;
        tooltip.style.left = "0";
        const left = event.clientX + (share > 0.5 ? -14 - tooltip.offsetWidth : 14);
        tooltip.style.left = `${Math.max(0, left)}px`;
        tooltip.style.top = `${Math.min(event.clientY + 14, innerHeight - tooltip.offsetHeight)}px`;
    }

    rest() {
        this.anchor = null;
        this.tooltip.hidden = true;
        this.element.classList.remove("hovering");
        for (const chart of this.charts)
            chart.output.textContent = chart.resting;
    }

    /** @param {Span} view */
    zoom(view) {
        const length = this.whole.to - this.whole.from;
        if (view.to - view.from < length / DEEPEST_ZOOM) {
            const to = Math.min(view.from + length / DEEPEST_ZOOM, this.whole.to);
            view = {from: to - length / DEEPEST_ZOOM, to};
        }
        this.view = view;
        const left = WIDTH * (view.from - this.whole.from) / length;
        const width = WIDTH * (view.to - view.from) / length;
        for (const drawing of all(this.element, ".plot svg"))
            drawing.setAttribute("viewBox", `${left} 0 ${width} ${HEIGHT}`);
        for (const chart of this.charts)
            chart.fit(view);
        for (const {span, from, to} of this.marks) {
            span.hidden = to < view.from || from > view.to;
            span.style.left = percent(this.shareOf(from));
            span.style.width = percent(this.shareOf(to) - this.shareOf(from));
        }
        this.drawTicks();
        this.describeView();
        this.rest();
    }

    drawTicks() {
        const {from, to} = this.view;
        const step = (this.epoch ? clockStep : roundUp)((to - from) / MOST_TICKS);
        const first = Math.ceil((this.clock + from) / step);
        const axis = one(this.element, ".axis");
        axis.textContent = "";
        for (let i = 0; i <= MOST_TICKS && (first + i) * step <= this.clock + to; i++) {
            const time = (first + i) * step;
            const day = time >= DAY ? ` +${Math.floor(time / DAY)}d` : "";
            const tick = axis.appendChild(document.createElement("span"));
            tick.textContent = this.epoch ? clockText(time, decimalsFor(step)) + day
                : `${seconds(time, decimalsFor(step))} s`;
            tick.style.left = percent(this.shareOf(time - this.clock));
        }
    }

    /** A zoomed view is given as the option that reports on it, or cuts it out. */
    describeView() {
        const {from, to} = this.view;
        const decimals = decimalsFor((to - from) / 100);
        const whole = this.view === this.whole;
        const ends = [from, to].map(time => this.epoch
            ? new Date((this.epoch + time) * 1000).toISOString() : time.toFixed(decimals));
        one(this.element, "button").hidden = whole;
        one(this.element, ".controls span").textContent = whole
            ? "Point for values, drag to zoom"
            : `--time ${ends.join(",")}`;
    }
}

for (const element of all(document, ".chart-group"))
    new ChartGroup(element);
