import { MutationCache, notifyManager, QueryClient } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryHooks from "openapi-react-query";
import type { paths } from "./schema";
import { labelled } from "./wording";

/** Has the shape of the API's own errors, whatever went wrong on the way. */
export class ApiError extends Error {
  constructor(
    readonly detail: string,
    /** The path of the field at fault, as in `sides`, `1`, `url`. */
    readonly place: readonly string[] = [],
  ) {
    super(detail);
  }
}

export const UNAUTHORIZED = "bakeoff:unauthorized";

export const http = createFetchClient<paths>();

http.use({
  async onResponse({ response, schemaPath }) {
    if (response.ok) return;
    if (response.status === 401) dispatchEvent(new Event(UNAUTHORIZED));
    // A proxy's error page is not JSON.
    const problem = await response.json().catch(() => null);
    const detail = problem?.detail ?? `The server answered ${response.status}. Is bakeoff running?`;
    if (response.status !== 422) throw new ApiError(detail);
    const fault = labelled(schemaPath, detail);
    throw new ApiError(fault.detail, fault.place);
  },
  onError: () => new ApiError("The server cannot be reached. Is bakeoff running?"),
});

export const api = createQueryHooks(http);

// By default a timer tells React, and a double click's second half comes before the button is off.
notifyManager.setScheduler(queueMicrotask);

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The server is usually this machine, so being offline is no reason to wait.
    queries: { retry: false, networkMode: "always", staleTime: 2000 },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    // A change makes every view stale; each mutation says which of those on screen to refresh.
    onSuccess: () => queryClient.invalidateQueries({ refetchType: "none" }),
  }),
});

export async function refresh(...routes: (keyof paths)[]) {
  await Promise.all(
    routes.map((route) => queryClient.invalidateQueries({ queryKey: ["get", route] })),
  );
}

/** Options that send a file as the whole body; the generated types call a file a string. */
export const raw = (body: File | FormData) => ({ body: body as never, bodySerializer: () => body });

/** Options that send a multipart form, without its empty fields. */
export function upload(fields: Record<string, File | string>) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value) form.append(name, value);
  return raw(form);
}
