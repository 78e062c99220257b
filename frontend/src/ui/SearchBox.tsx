import { useAddress } from "@/useAddress";
import { useDelayed } from "@/useDelayed";

/** Keeps `q` in the URL. */
export function SearchBox({ label }: { label: string }) {
  const { get, filter } = useAddress();
  const [text, type] = useDelayed(get("q"), (q) => filter({ q }));
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      maxLength={200}
      value={text}
      onChange={(event) => type(event.target.value)}
    />
  );
}
