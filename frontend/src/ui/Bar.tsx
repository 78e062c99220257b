import "./Bar.css";

type Props = { share: number; color?: string; label?: string };

/** With a label it is a progress bar; without, it only illustrates the figure beside it. */
export function Bar({ share, color, label }: Props) {
  const percent = Math.min(100, Math.max(0, share * 100));
  const role = label
    ? { role: "progressbar", "aria-label": label, "aria-valuenow": Math.round(percent) }
    : { "aria-hidden": true };
  return (
    <div className="bar" {...role}>
      <div style={{ width: `${percent}%`, background: color }} />
    </div>
  );
}
