/* The time axis of a group of charts: its ticks and marks, and its times as text. */
import {MISSING, all, append, clamp, clockText, decimalsFor, grouped} from "./words.js";
import {percent, roundUp} from "./words.js";

/**
 * `epoch` is the wall clock at time 0 if the axis is on that clock, and else 0. `clock` is the
 * time of day at time 0, if it is known. `shortest` is the length of the shortest interval,
 * or 0 with several sides.
 *
 * @typedef {{start: number, end: number, epoch: number, clock?: number, shortest: number,
 *     sides: import("./chart.js").Side[]}} ChartGroupData
 * @typedef {{from: number, to: number}} Range
 * @typedef {Range & {element: HTMLElement, name: string, side: number, isBreak: boolean}} Mark
 */

const DAY = 86400;
const MOST_TICKS = 7;
const CLOCK_TICK_PX = 90;

/**
 * The next round step on a clock.
 * @param {number} step
 */
const clockStep = step => step <= 10 ? roundUp(step)
    : [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200]
        .find(round => round >= step) || DAY * roundUp(Math.ceil(step / DAY));

export class Ruler {
    /** @param {HTMLElement} element @param {ChartGroupData} data */
    constructor(element, data) {
        this.element = element;
        this.data = data;
        /** @type {Range} */
        this.view = {from: data.start, to: data.end};
        /** @type {Mark[]} */
        this.marks = all(element, ".marks span").map(span => ({
            element: span,
            name: (span.matches(".found *") ? "finding " : "") + span.textContent,
            from: Number(span.dataset.from),
            to: Number(span.dataset.to),
            side: Number(span.dataset.side),
            isBreak: span.matches(".breaks *"),
        }));
    }

    /** @param {number} share */
    timeAt(share) {
        return this.view.from + share * (this.view.to - this.view.from);
    }

    /** @param {number} time */
    shareOf(time) {
        return clamp((time - this.view.from) / (this.view.to - this.view.from), 0, 1);
    }

    /** @param {number} time */
    namesAt(time) {
        return this.marks.filter(mark => mark.from <= time && time < mark.to)
            .map(mark => mark.name);
    }

    /**
     * A total over a gap is partial. A pause leaves nothing out.
     * @param {Range} range @param {number} side
     */
    gapFlag(range, side) {
        return this.marks.some(mark => mark.isBreak && mark.side === side &&
            mark.name !== "pause" && mark.from < range.to && mark.to > range.from) ? MISSING : 0;
    }

    /** @param {Range} span */
    spanText({from, to}, decimals = decimalsFor((to - from) / 10)) {
        const {epoch, clock} = this.data;
        const ofRun = `${grouped(from, decimals)} to ${grouped(to, decimals)} s`;
        if (clock === undefined)
            return ofRun;
        const start = clockText(clock + from, decimals);
        return epoch ? `${start} to ${clockText(clock + to, decimals)}` : `${ofRun}, at ${start}`;
    }

    /**
     * The time that some totals are for.
     * @param {Range|null} range
     */
    rangeText(range) {
        return range ? this.spanText(range, decimalsFor((range.to - range.from) / 100))
            : "nothing was counted in this range";
    }

    /**
     * The option that reports on a range. Its ends have the fewest digits that still choose the
     * same intervals.
     * @param {Range} range
     */
    optionText({from, to}) {
        const {epoch, shortest} = this.data, slack = Math.max(shortest / 2 - 2e-6, 1e-9);
        return "--time " + [from, to].map(end => {
            const time = epoch % 1 + end;
            const decimals = [0, 1, 2, 3, 4, 5].find(
                count => Math.abs(Number(time.toFixed(count)) - time) < slack);
            const text = time.toFixed(decimals === undefined ? 6 : decimals);
            const date = new Date(1000 * (Math.floor(epoch) + parseInt(text)));
            return epoch ? `${date.toISOString().slice(0, 19)}${text.replace(/^\d+/, "")}Z` : text;
        }).join(",");
    }

    /** @param {Range} view */
    show(view) {
        this.view = view;
        for (const {element, from, to} of this.marks) {
            element.hidden = to <= view.from || from >= view.to;
            element.style.left = percent(this.shareOf(from));
            element.style.width = percent(this.shareOf(to) - this.shareOf(from));
        }
        for (const axis of all(this.element, ".axis"))
            this.drawTicks(axis, axis.matches(".clock"));
    }

    /** @param {HTMLElement} axis @param {boolean} isClock */
    drawTicks(axis, isClock) {
        const {from, to} = this.view, zero = isClock && this.data.clock || 0;
        const most = isClock ? clamp(axis.clientWidth / CLOCK_TICK_PX, 3, MOST_TICKS) : MOST_TICKS;
        const step = (isClock ? clockStep : roundUp)((to - from) / most);
        const first = Math.ceil((zero + from) / step), decimals = decimalsFor(step);
        axis.textContent = "";
        for (let i = 0; i <= MOST_TICKS && (first + i) * step <= zero + to; i++) {
            const time = (first + i) * step + 0;
            const day = time >= DAY ? ` +${Math.floor(time / DAY)}d` : "";
            const text = isClock ? clockText(time, decimals) + day : `${grouped(time, decimals)} s`;
            const share = this.shareOf(time - zero);
            /* A time of day is too wide to stand at the very end. */
            if (!isClock || (1 - share) * axis.clientWidth > CLOCK_TICK_PX / 3 || !axis.clientWidth)
                append(axis, "span", text).style.left = percent(share);
        }
    }
}
