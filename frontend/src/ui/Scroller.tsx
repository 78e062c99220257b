import type { ComponentProps } from "react";
import "./Scroller.css";

export function Scroller({
  label,
  className = "",
  ...props
}: { label: string } & ComponentProps<"section">) {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls only what takes focus
  return <section aria-label={label} tabIndex={0} className={`scroller ${className}`} {...props} />;
}
