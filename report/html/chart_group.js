/* Charts and tables on one time axis, and the range that they all show. */
import {Busiest} from "./busiest.js";
import {CONTEXT, Chart, HEIGHT, LINES, PHASES, WIDTH} from "./chart.js";
import {CpuTotals, HeatMap} from "./heat.js";
import {Ruler} from "./ruler.js";
import {cover, isSameSpan, middleOf} from "./slots.js";
import {all, clamp, dataOf, decimalsFor, one} from "./words.js";

const DEEPEST_ZOOM = 2500;

export class ChartGroup {
    /** @param {HTMLElement} element */
    constructor(element) {
        /** @type {import("./ruler.js").ChartGroupData} */
        const data = dataOf(element);
        this.element = element;
        this.sides = data.sides;
        this.whole = {from: data.start, to: data.end};
        this.ruler = new Ruler(one(element, ".ruler"), data);
        this.charts = all(element, ".chart").map(chart => new Chart(chart, data.sides, this.ruler));
        this.maps = all(element, ".heat").map(map => new HeatMap(map, this.ruler));
        const ofCounts = this.maps.filter(map => map.data.countUnit !== undefined);
        this.tables = [...all(element, ".threads").map(table => new Busiest(table, this.ruler)),
            ...ofCounts.length ? [new CpuTotals(ofCounts)] : []];
        element.classList.add("live");
        one(element, ".controls").hidden = false;
        this.zoom(this.whole);
    }

    /**
     * The range that totals can be exact for: a phase as it is, and else whole steps.
     * @param {import("./slots.js").Span} range
     */
    snap(range) {
        const {times} = this.sides[0], phase = cover(times[PHASES], range);
        if (phase && isSameSpan(phase, range))
            return range;
        /* Several sides have no steps in common, so only the digits are kept short. */
        if (this.sides.length > 1) {
            const decimals = decimalsFor((range.to - range.from) / 100);
            const [from, to] = [range.from, range.to].map(end => Number(end.toFixed(decimals)));
            return from < to ? {from, to} : range;
        }
        const steps = cover(times[LINES], range);
        const hasGap = this.ruler.gapFlag(range, 0) && !this.ruler.gapFlag(steps || range, 0);
        /* A gap at either end stays in view. */
        return !steps ? range : !hasGap ? {from: steps.from, to: steps.to}
            : {from: Math.min(range.from, steps.from), to: Math.max(range.to, steps.to)};
    }

    /** @param {import("./slots.js").Span} range */
    zoom(range) {
        const {whole} = this, length = whole.to - whole.from, least = length / DEEPEST_ZOOM;
        let view = {from: Math.max(range.from, whole.from), to: Math.min(range.to, whole.to)};
        if (view.to - view.from < least) {
            const from = clamp(middleOf(view) - least / 2, whole.from, whole.to - least);
            view = {from, to: from + least};
        }
        view = isSameSpan(view, whole) ? whole : this.snap(view);
        const isWhole = isSameSpan(view, whole);
        const left = WIDTH * (view.from - whole.from) / length;
        const width = WIDTH * (view.to - view.from) / length;
        for (const drawing of all(this.element, ".plot svg"))
            drawing.setAttribute("viewBox", `${left} 0 ${width} ${HEIGHT}`);
        this.ruler.show(view);
        for (const chart of this.charts)
            chart.show(view);
        for (const table of this.tables)
            table.show(view, isWhole);
        this.summarise(view);
        one(this.element, ".controls button").hidden = isWhole;
        one(this.element, ".controls span").textContent = isWhole
            ? "Point for values and drag to zoom, or Tab to a chart" : this.ruler.optionText(view);
    }

    /**
     * Puts a range's totals and peaks beside the charts.
     * @param {import("./slots.js").Span} range
     */
    summarise(range) {
        for (const chart of this.charts)
            chart.output.textContent = chart.summary(range);
        for (const label of all(this.element, ".context.range"))
            label.textContent = this.ruler.rangeText(cover(this.sides[0].times[CONTEXT], range));
    }
}
