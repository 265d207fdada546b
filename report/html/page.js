/* Brings the charts to life, and lets each finding zoom to its range. The page is whole without. */
import {ChartGroup} from "./chart_group.js";
import {Pointing} from "./pointing.js";
import {all, one} from "./words.js";

for (const element of all(document, ".chart-group")) {
    const pointing = new Pointing(new ChartGroup(element));
    for (const button of all(document, ".findings button")) {
        if (button.dataset.group !== element.dataset.group)
            continue;
        button.hidden = false;
        button.addEventListener("click", () => {
            const run = element.closest("details");
            if (run)
                run.open = true;
            pointing.zoom({from: Number(button.dataset.from), to: Number(button.dataset.to)});
            element.scrollIntoView();
            one(element, ".ruler").focus({preventScroll: true});
        });
    }
}
