import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { createPortal } from "react-dom";
import "./Dialog.css";

type Props = { title: string; wide?: boolean; onClose: () => void; children: ReactNode };

/** Open while mounted. The browser holds the focus inside and closes it on Escape. */
export function Dialog({ title, wide = false, onClose, children }: Props) {
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing before removal hands the focus back to whatever opened it.
    return () => dialog?.close();
  }, []);

  // Outside the page's tree, since a form cannot hold another form.
  return createPortal(
    <dialog
      ref={ref}
      className={wide ? "dialog wide" : "dialog"}
      aria-labelledby={id}
      onCancel={(event) => {
        // A file input also fires `cancel`, when its picker is dismissed.
        if (event.target === ref.current) onClose();
      }}
    >
      <div className="dialog-header">
        <h2 id={id}>{title}</h2>
        <button type="button" className="button quiet icon" aria-label="Close" onClick={onClose}>
          <X />
        </button>
      </div>
      <div className="dialog-body stack">{children}</div>
    </dialog>,
    document.body,
  );
}
