import { type ComponentProps, useId } from "react";
import { TextField } from "./Field";

type Props = ComponentProps<typeof TextField> & { suggestions: readonly string[] };

export function SuggestField({ suggestions, ...field }: Props) {
  const id = useId();
  return (
    <>
      <TextField list={id} autoComplete="off" {...field} />
      <datalist id={id}>
        {suggestions.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </>
  );
}
