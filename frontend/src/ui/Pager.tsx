import { ChevronLeft, ChevronRight } from "lucide-react";
import { useEffect } from "react";
import { whole } from "@/format";
import { useAddress } from "@/useAddress";

export function Pager({ total, size }: { total: number; size: number }) {
  const { page, change } = useAddress();
  const last = Math.max(1, Math.ceil(total / size));
  useEffect(() => {
    if (page > last) change({ page: last });
  });
  if (last === 1) return null;

  function turn(by: number) {
    change({ page: page + by });
    scrollTo(0, 0);
  }

  return (
    <nav className="row spread" aria-label="Pages">
      <span className="muted small figure">
        {whole((page - 1) * size + 1)}–{whole(Math.min(page * size, total))} of {whole(total)}
      </span>
      <div className="row">
        <button type="button" className="button" disabled={page === 1} onClick={() => turn(-1)}>
          <ChevronLeft /> Previous
        </button>
        <button type="button" className="button" disabled={page >= last} onClick={() => turn(1)}>
          Next <ChevronRight />
        </button>
      </div>
    </nav>
  );
}
