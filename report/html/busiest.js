/* The busiest threads or processes of a range. */
import {cover} from "./slots.js";
import {MISSING, append, countText, dataOf, grouped, one, percent} from "./words.js";

/**
 * An entry is a slot, two bits of flags for each column, and the columns. `others` has the
 * entries of the `unnamed` tasks, added up.
 *
 * @typedef {{hasTotals: boolean, columns: string[], times: number[], unnamed: number,
 *     tasks: {name: string, entries: number[]}[], others: number[]}} BusiestData
 * @typedef {{name: string, flags: number, values: number[]}} TaskTotals
 */

const TASKS_SHOWN = 12;

/** @param {TaskTotals} totals */
const hasCounts = totals => totals.values.some(Boolean);

export class Busiest {
    /** @param {HTMLElement} element @param {import("./ruler.js").Ruler} ruler */
    constructor(element, ruler) {
        this.element = element;
        this.ruler = ruler;
        /** @type {BusiestData} */
        this.data = dataOf(element);
        /* What the page came with: the whole run's totals, scaled as a whole. */
        this.ofWholeRun = [one(element, "tbody"), one(element, ".hint")].filter(Boolean);
        this.body = append(one(element, "table"), "tbody");
        this.hint = append(element, "p", "", "hint");
    }

    /** @param {string} name @param {number[]} entries @param {import("./slots.js").Cover} slots */
    totals(name, entries, slots) {
        const totals = {name, flags: 0, values: this.data.columns.map(() => 0)};
        for (let at = 0; at < entries.length; at += 2 + totals.values.length) {
            if (entries[at] < slots.first || entries[at] >= slots.end)
                continue;
            totals.flags |= entries[at + 1];
            totals.values.forEach((_, i) => totals.values[i] += entries[at + 2 + i]);
        }
        return totals;
    }

    /** @param {TaskTotals} task @param {number} whole of the first column @param {number} gap */
    addRow(task, whole, gap) {
        const line = append(this.body, "tr"), share = whole > 0 ? task.values[0] / whole : 0;
        append(line, "th", task.name);
        const bar = append(line, "td", "", "share");
        if (task.values[0] || !(task.flags & MISSING)) {
            append(bar, "span", `${grouped(100 * share, 1)}%`);
            append(append(bar, "div"), "i").style.width = percent(share);
        }
        task.values.forEach((value, i) => {
            const flags = task.flags >> 2 * i & 3;
            const text = !value && flags & MISSING ? "not counted" : countText(value, flags | gap);
            append(line, "td", text, "number").dataset.column = this.data.columns[i];
        });
    }

    /** @param {import("./slots.js").Span} view @param {boolean} isWhole */
    show(view, isWhole) {
        const {times, tasks, others, unnamed, hasTotals} = this.data;
        const slots = cover(times, view), asWritten = isWhole && hasTotals;
        one(this.element, ".range").textContent = this.ruler.rangeText(slots);
        for (const part of this.ofWholeRun)
            part.hidden = !asWritten;
        this.body.textContent = this.hint.textContent = "";
        if (asWritten || !slots)
            return;
        const ranked = tasks.map(task => this.totals(task.name, task.entries, slots))
            .filter(task => hasCounts(task) || task.flags)
            .sort((a, b) => b.values[0] - a.values[0]);
        const rest = this.totals("(others)", others, slots);
        if (hasCounts(rest))
            this.hint.textContent = `The page has no room to name ${grouped(unnamed, 0)} with ` +
                "lower peaks. They are always among the (others).";
        else if (!ranked.length)
            this.hint.textContent = "None of them counted anything in this range.";
        for (const task of ranked.splice(TASKS_SHOWN)) {
            rest.flags |= task.flags;
            task.values.forEach((value, i) => rest.values[i] += value);
        }
        const rows = hasCounts(rest) ? [...ranked, rest] : ranked;
        const whole = rows.reduce((sum, task) => sum + task.values[0], 0);
        for (const task of rows)
            this.addRow(task, whole, this.ruler.gapFlag(view, 0));
    }
}
