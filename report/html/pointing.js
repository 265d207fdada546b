/*
 * Reading and zooming a group of charts, by mouse, finger or keyboard. All three move one cursor,
 * and a selection runs from its anchor to the cursor.
 */
import {cover, middleOf, spanOf} from "./slots.js";
import {append, clamp, one, percent} from "./words.js";

/** @typedef {import("./chart.js").Chart|import("./heat.js").HeatMap} Figure */

const SHORTEST_DRAG_PX = 5;
const TOOLTIP_GAP_PX = 14;
const MOST_TOTALS_IN_TOOLTIP = 8;
const KEYS = "Arrows move, Shift selects, Enter or + zooms in, - zooms out, Escape resets";

export class Pointing {
    /** @param {import("./chart_group.js").ChartGroup} group */
    constructor(group) {
        this.group = group;
        this.ruler = group.ruler;
        this.tooltip = append(group.element, "div", "", "tooltip");
        this.tooltip.setAttribute("role", "status");
        this.tooltip.hidden = true;
        /** @type {number|null} The time at which a selection began. */
        this.anchor = null;
        /* Where the keyboard has the cursor. */
        this.slot = 0;
        this.row = 0;

        for (const figure of [...group.charts, ...group.maps]) {
            this.listenToPointer(figure, one(figure.element, ".plot"));
            this.listenToKeys(figure, one(figure.element, ".plot"));
        }
        for (const mark of this.ruler.marks.filter(each => !each.isBreak))
            this.listenToMark(mark);
        one(group.element, ".controls button").addEventListener("click", () => {
            this.zoom(group.whole);
            /* The button is gone now, and the keyboard must not lose its place. */
            this.ruler.element.focus({preventScroll: true});
        });
        one(group.element, ".controls").dataset.keys = KEYS;
        this.ruler.element.tabIndex = -1;
        group.element.addEventListener("keydown", event => {
            if (event.key === "Escape")
                this.zoom(group.whole);
        });
        /* A finger never leaves, so its tooltip goes with the next touch or scroll. */
        let byFinger = false;
        addEventListener("pointerdown", event => {
            byFinger = event.pointerType === "touch";
            this.rest();
        }, true);
        addEventListener("scroll", () => byFinger && this.rest());
    }

    /** @param {import("./slots.js").Span} range */
    zoom(range) {
        this.group.zoom(range);
        this.rest();
    }

    rest() {
        this.anchor = null;
        if (this.tooltip.hidden)
            return;
        this.tooltip.hidden = true;
        this.group.element.classList.remove("hovering");
        for (const {output} of this.group.charts)
            output.style.height = "";
        this.group.summarise(this.ruler.view);
    }

    /** The texts beside the charts are about to change, and nothing may move under the pointer. */
    holdLayout() {
        const outputs = this.tooltip.hidden ? this.group.charts.map(chart => chart.output) : [];
        const heights = outputs.map(output => output.getBoundingClientRect().height);
        outputs.forEach((output, i) => output.style.height = `${heights[i]}px`);
    }

    /**
     * Shades a range on all charts, and puts the tooltip beside a point of the window.
     * @type {(range: import("./slots.js").Span, text: string, x: number, y: number) => void}
     */
    show(range, text, x, y) {
        const {tooltip, ruler, group: {element}} = this, from = ruler.shareOf(range.from);
        element.classList.add("hovering");
        element.style.setProperty("--from", percent(from));
        element.style.setProperty("--width", percent(ruler.shareOf(range.to) - from));
        tooltip.textContent = text;
        tooltip.hidden = false;
        tooltip.style.left = "0";
        const width = document.documentElement.clientWidth, gap = TOOLTIP_GAP_PX;
        const left = x + (x > width / 2 ? -gap - tooltip.offsetWidth : gap);
        tooltip.style.left = `${clamp(left, 0, width - tooltip.offsetWidth)}px`;
        tooltip.style.top = `${Math.min(y + gap, innerHeight - tooltip.offsetHeight)}px`;
    }

    /** @type {(figure: Figure, time: number, row: number, x: number, y: number) => void} */
    showTime(figure, time, row, x, y) {
        this.holdLayout();
        for (const chart of this.group.charts)
            chart.output.textContent = chart.valuesAt(time, false);
        const lines = [figure.name, figure.describe(time, row), ...this.ruler.namesAt(time)];
        this.show({from: time, to: time}, lines.join("\n"), x, y);
    }

    /** @type {(asked: import("./slots.js").Span, title: string, x: number, y: number) => void} */
    showRange(asked, title, x, y) {
        const range = this.group.snap(asked);
        this.holdLayout();
        this.group.summarise(range);
        const totals = this.group.charts
            .filter(chart => chart.data.countUnit !== undefined && !chart.isContext &&
                !chart.element.closest(".folded:not([open])"))
            .slice(0, MOST_TOTALS_IN_TOOLTIP)
            .map(chart => `${chart.name}: ` +
                chart.forSides(series => chart.totalText(series, range) || "not counted"));
        this.show(range, [title, this.ruler.rangeText(range), ...totals].join("\n"), x, y);
    }

    /** @param {import("./ruler.js").Mark} mark */
    listenToMark(mark) {
        const {element} = mark;
        const show = () => {
            const box = element.getBoundingClientRect();
            this.showRange(mark, mark.name, box.left + box.width / 2, box.bottom);
        };
        const zoom = () => {
            this.zoom(mark);
            show();
        };
        element.tabIndex = 0;
        element.setAttribute("role", "button");
        element.setAttribute("aria-label", `Zoom to ${mark.name}`);
        element.addEventListener("pointermove", show);
        element.addEventListener("focus", show);
        element.addEventListener("pointerleave", () => this.rest());
        element.addEventListener("blur", () => this.rest());
        element.addEventListener("click", zoom);
        element.addEventListener("keydown", event => {
            if (event.key === "Enter" || event.key === " ") {
                event.preventDefault();
                zoom();
            }
        });
    }

    /** @param {Figure} figure @param {HTMLElement} plot */
    listenToPointer(figure, plot) {
        /**
         * Returns the selection, or null.
         * @param {PointerEvent} event
         */
        const track = ({clientX: x, clientY: y}) => {
            const box = plot.getBoundingClientRect(), {anchor, ruler} = this;
            const share = clamp((x - box.left) / box.width, 0, 1), time = ruler.timeAt(share);
            if (anchor === null ||
                    Math.abs(share - ruler.shareOf(anchor)) * box.width < SHORTEST_DRAG_PX) {
                const row = Math.floor((y - box.top) / box.height * figure.rowCount);
                this.showTime(figure, time, clamp(row, 0, figure.rowCount - 1), x, y);
                return null;
            }
            const range = {from: Math.min(anchor, time), to: Math.max(anchor, time)};
            this.showRange(range, "Selected", x, y);
            return range;
        };
        plot.addEventListener("pointermove", track);
        plot.addEventListener("pointerdown", event => {
            const box = plot.getBoundingClientRect();
            track(event);
            if (!event.button)
                this.anchor = this.ruler.timeAt((event.clientX - box.left) / box.width);
            plot.setPointerCapture(event.pointerId);
        });
        plot.addEventListener("pointerup", event => {
            const range = track(event);
            this.anchor = null;
            if (range)
                this.zoom(range);
        });
        /* A finger leaves as soon as it lifts, and its values must stay to be read. */
        plot.addEventListener("pointerleave", event => {
            if (event.pointerType !== "touch")
                this.rest();
        });
        plot.addEventListener("pointercancel", () => this.rest());
        plot.addEventListener("dblclick", () => this.zoom(this.group.whole));
    }

    /**
     * What the keyboard has selected, or its cursor's slot.
     * @param {Figure} figure
     */
    selection(figure) {
        const span = spanOf(figure.times, this.slot);
        const anchor = this.anchor === null ? null
            : cover(figure.times, {from: this.anchor, to: this.anchor});
        return anchor ? {from: Math.min(anchor.from, span.from), to: Math.max(anchor.to, span.to)}
            : span;
    }

    /** @param {Figure} figure @param {HTMLElement} plot */
    showCursor(figure, plot) {
        const slots = cover(figure.times, this.ruler.view), box = plot.getBoundingClientRect();
        if (!slots)
            return;
        this.slot = clamp(this.slot, slots.first, slots.end - 1);
        this.row = clamp(this.row, 0, figure.rowCount - 1);
        const time = middleOf(spanOf(figure.times, this.slot));
        const x = box.left + this.ruler.shareOf(time) * box.width;
        const y = box.top + box.height * (this.row + 1) / figure.rowCount;
        if (this.anchor === null)
            this.showTime(figure, time, this.row, x, y);
        else
            this.showRange(this.selection(figure), "Selected", x, y);
    }

    /**
     * Returns whether the key is one of ours.
     * @param {Figure} figure @param {KeyboardEvent} event
     */
    press(figure, {key, shiftKey}) {
        /** @type {Record<string, number|undefined>} */
        const moves = {ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10,
            Home: -Infinity, End: Infinity};
        /** @type {Record<string, number|undefined>} */
        const scales = {"+": 0.5, "=": 0.5, "Enter": 0.5, "-": 3};
        const move = moves[key], scale = scales[key], {view} = this.ruler;
        const time = middleOf(spanOf(figure.times, this.slot));
        if (move) {
            this.anchor = !shiftKey ? null : this.anchor === null ? time : this.anchor;
            this.slot += move;
        } else if (scale && scale < 1 && this.anchor !== null) {
            this.zoom(this.selection(figure));
        } else if (scale) {
            const length = scale * (view.to - view.from), {whole} = this.group;
            const from = clamp(time - length / 2, whole.from, whole.to - length);
            this.zoom({from, to: from + length});
        } else if (figure.rowCount > 1 && (key === "ArrowUp" || key === "ArrowDown")) {
            this.row += key === "ArrowUp" ? -1 : 1;
        } else {
            return false;
        }
        return true;
    }

    /** @param {Figure} figure @param {HTMLElement} plot */
    listenToKeys(figure, plot) {
        plot.tabIndex = 0;
        plot.setAttribute("role", "application");
        plot.setAttribute("aria-label", `${figure.name}. ${KEYS}`);
        plot.addEventListener("focus", () => {
            this.slot = figure.peakIn(this.ruler.view) || 0;
            /* By then the browser has scrolled to the chart. */
            if (plot.matches(":focus-visible"))
                requestAnimationFrame(() => this.showCursor(figure, plot));
        });
        plot.addEventListener("blur", () => {
            if (this.anchor === null || !one(this.group.element, ".plot:active"))
                this.rest();
        });
        plot.addEventListener("keydown", event => {
            if (event.ctrlKey || event.altKey || event.metaKey || !this.press(figure, event))
                return;
            event.preventDefault();
            this.showCursor(figure, plot);
        });
    }
}
