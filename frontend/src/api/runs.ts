import type { Report } from "./schema";

export type Status = Report["status"];

export const isActive = (status: Status) => status === "queued" || status === "running";

export const inRun = (id: string) => ({ params: { path: { id } } });

export const runUrl = (id: string, status: Status = "done") =>
  isActive(status) ? `/runs/${id}/live` : `/runs/${id}`;

export const compareUrl = (before: string, after: string) =>
  `/compare?${new URLSearchParams({ before, after })}`;
