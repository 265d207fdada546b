/* A heat map's cell at a time, and the table of each CPU's totals in a range. */
import {addUp, cover, flagsAt, slotAt, spanOf} from "./slots.js";
import {append, countText, dataOf, one, short, statusText} from "./words.js";

/**
 * @typedef {{cpu: number, flags: string, high: import("./slots.js").Values,
 *     sum?: import("./slots.js").Values}} HeatRow
 * @typedef {{merged: boolean, rounded: boolean, unit: string, countUnit?: string, times: number[],
 *     rows: HeatRow[]}} HeatData
 */

const MOST_CPUS_IN_SIGHT = 8;

export class HeatMap {
    /** @param {HTMLElement} element @param {import("./ruler.js").Ruler} ruler */
    constructor(element, ruler) {
        this.element = element;
        this.ruler = ruler;
        /** @type {HeatData} */
        this.data = dataOf(element);
        this.name = one(element, "b").textContent;
        this.rowCount = this.data.rows.length;
        this.times = this.data.times;
    }

    /** @param {number} time @param {number} index */
    describe(time, index) {
        const {rows, merged, rounded, unit, countUnit} = this.data;
        const row = rows[index], slot = slotAt(this.times, time), flags = flagsAt(row, slot);
        const high = row.high[slot], sum = row.sum && row.sum[slot];
        if (typeof high !== "number")
            return `CPU${row.cpu}: not counted`;
        const rate = `${merged ? "up to " : ""}${short(high)} ${unit}${statusText(flags)}`;
        return [`CPU${row.cpu}: ${rate}`,
            typeof sum === "number" && `count ${countText(sum, flags, countUnit, rounded)}`,
            this.ruler.spanText(spanOf(this.times, slot))].filter(Boolean).join("\n");
    }

    peakIn() {
        return null;
    }
}

export class CpuTotals {
    /** @param {HeatMap[]} maps of counts; at least one */
    constructor(maps) {
        this.maps = maps;
        this.cpus = [...new Set(maps.flatMap(map => map.data.rows.map(row => row.cpu)))]
            .sort((a, b) => a - b);
        const group = maps[0].element.parentElement || document.body;
        const details = append(group, "details", "", "cpus");
        details.toggleAttribute("open", this.cpus.length <= MOST_CPUS_IN_SIGHT);
        this.range = append(append(details, "summary", "Totals by CPU "), "small", "", "range");
        const table = append(append(details, "div", "", "scroll"), "table");
        const titles = append(append(table, "thead"), "tr");
        append(titles, "th", "CPU");
        for (const map of maps)
            append(titles, "th", map.name || "", "number");
        this.body = append(table, "tbody");
    }

    /** @param {import("./slots.js").Span} view */
    show(view) {
        const {ruler, times} = this.maps[0], slots = cover(times, view);
        this.range.textContent = ruler.rangeText(slots);
        this.body.textContent = "";
        if (!slots)
            return;
        for (const cpu of this.cpus) {
            const line = append(this.body, "tr");
            append(line, "th", `CPU${cpu}`);
            for (const {data, name} of this.maps) {
                const row = data.rows.find(each => each.cpu === cpu);
                const {sum, flags} = addUp(row || {flags: ""}, slots);
                append(line, "td", sum === null ? "not counted" : countText(
                    sum, flags | ruler.gapFlag(view, 0), data.countUnit, data.rounded), "number")
                    .dataset.column = name || "";
            }
        }
    }
}
