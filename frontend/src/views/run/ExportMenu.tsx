import { useMutation } from "@tanstack/react-query";
import { ChevronDown, Download } from "lucide-react";
import { type ApiError, http } from "@/api/client";
import type { operations } from "@/api/schema";
import { Menu } from "@/ui/Menu";
import { Refusal } from "@/ui/Refusal";
import { useChosenWeights } from "./weights";

type Format = NonNullable<NonNullable<operations["export_run"]["parameters"]["query"]>["format"]>;

const FORMATS: Record<Format, string> = {
  pdf: "PDF report",
  html: "HTML report",
  md: "Markdown report",
  csv: "CSV, a row per entrant",
  "answers.csv": "CSV, a row per answer",
  junit: "JUnit XML, for CI",
  json: "JSON, the whole run",
};

export function ExportMenu({ id }: { id: string }) {
  const weights = useChosenWeights();
  // Fetched, not linked, so that a slow PDF shows as busy and a refusal shows its reason.
  const download = useMutation<void, ApiError, Format>({
    async mutationFn(format) {
      const { data, response } = await http.GET("/api/runs/{id}/export", {
        params: { path: { id }, query: { format, ...weights } },
        parseAs: "blob",
      });
      saveFile(
        data as Blob,
        response.headers.get("Content-Disposition")?.match(/filename="?([^";]+)/)?.[1] ?? id,
      );
    },
  });
  return (
    <>
      <Menu
        label="Export"
        trigger={
          <>
            <Download /> {download.isPending ? "Exporting…" : "Export"} <ChevronDown />
          </>
        }
      >
        {(Object.keys(FORMATS) as Format[]).map((format) => (
          <button key={format} type="button" onClick={() => download.mutate(format)}>
            {FORMATS[format]}
          </button>
        ))}
      </Menu>
      <Refusal title="The run was not exported" mutation={download} />
    </>
  );
}

function saveFile(content: Blob, filename: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = filename;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
