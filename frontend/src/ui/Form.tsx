import type { ComponentProps } from "react";

type Props = Omit<ComponentProps<"form">, "onSubmit"> & { onSubmit: () => void };

export function Form({ onSubmit, className = "stack", ...props }: Props) {
  return (
    <form
      className={className}
      {...props}
      onSubmit={(event) => {
        event.preventDefault();
        // React passes the event from a dialog on to the form that opened it.
        event.stopPropagation();
        onSubmit();
      }}
    />
  );
}
