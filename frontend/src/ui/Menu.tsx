import { type ReactNode, useId, useRef } from "react";
import "./Menu.css";

type Props = { label: string; trigger: ReactNode; iconOnly?: boolean; children: ReactNode };

const WIDTH = 240;
const MARGIN = 8;

/** A popover of buttons and links. The browser closes it on Escape or a click elsewhere. */
export function Menu({ label, trigger, iconOnly = false, children }: Props) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);

  function placeUnder(button: HTMLElement) {
    const { right, bottom } = button.getBoundingClientRect();
    Object.assign(list.current?.style ?? {}, {
      top: `${bottom + scrollY + 4}px`,
      left: `${Math.max(MARGIN, right - WIDTH)}px`,
    });
  }

  return (
    <>
      <button
        type="button"
        className={iconOnly ? "button icon" : "button"}
        aria-label={iconOnly ? label : undefined}
        popoverTarget={id}
        onClick={(event) => placeUnder(event.currentTarget)}
      >
        {trigger}
      </button>
      <div
        id={id}
        ref={list}
        popover="auto"
        className="menu"
        style={{ width: WIDTH }}
        onClickCapture={(event) => event.currentTarget.hidePopover()}
      >
        {children}
      </div>
    </>
  );
}
