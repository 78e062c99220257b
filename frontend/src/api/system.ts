import { api } from "./client";

/** Only the sidebar polls; the other views share what it fetches. */
export const useSystem = ({ poll = false } = {}) =>
  api.useQuery("get", "/api/system", undefined, { refetchInterval: poll && 10_000 });
