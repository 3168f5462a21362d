import { format } from "prettier";

const COLUMNS = ["Step", "Tool", "Median", "Range", "Requests", "Peak memory", "Ratio"];

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** Each run is set against our run of the same round, so that a slow minute affects both. */
function ratioOf(name, seconds, ourSeconds) {
  if (name === "ours" || !ourSeconds) return "";
  const ratios = seconds.map((time, round) => time / ourSeconds[round]);
  return name === "opentofu"
    ? `${median(ratios).toFixed(2)}x our time`
    : `we take ${median(ratios.map((ratio) => 1 / ratio)).toFixed(2)}x`;
}

/** `trials` has, by the name of a tool, one result of `trial` for each round. */
export function tableOf(steps, tools, trials) {
  const rows = steps.flatMap((step) => {
    const figures = (name, field) => trials[name]?.map((measurements) => measurements[step][field]);
    const ran = Object.keys(trials).filter((name) => step in trials[name][0]);
    return ran.map((name) => {
      const seconds = figures(name, "seconds");
      return [
        step,
        tools[name].title,
        `${median(seconds).toFixed(2)} s`,
        `${Math.min(...seconds).toFixed(2)} to ${Math.max(...seconds).toFixed(2)}`,
        median(figures(name, "requests")),
        `${Math.round(median(figures(name, "peakBytes")) / 1e6)} MB`,
        ratioOf(name, seconds, figures("ours", "seconds")),
      ];
    });
  });
  const lines = [COLUMNS, ["-", "-", "-:", "-:", "-:", "-:", "-"], ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return format(lines.join("\n"), { parser: "markdown" });
}
