import { api } from "./client";
import type { ModelList } from "./schema";

/** With `watchUse`, it is asked again until no model is in use. */
export const useModels = ({ watchUse = false } = {}) =>
  api.useQuery("get", "/api/models", undefined, {
    refetchInterval: ({ state }) =>
      watchUse && !!state.data?.models.some(({ in_use }) => in_use) && 5000,
  });

/** Ollama ignores case, and reads a missing tag as `latest`. */
const key = (name: string) =>
  name
    .trim()
    .toLowerCase()
    .replace(/^hf:/, "hf/")
    .replace(/:latest$/, "");

export const sameModel = (a: string, b: string) => key(a) === key(b);

export const isInstalled = (list: ModelList, name: string) =>
  list.models.some(
    ({ model }) =>
      sameModel(model.name, name) || (/^hf:/i.test(name) && sameModel(model.name, `${name}:q8_0`)),
  );

export const downloadSize = (list: ModelList, name: string) =>
  list.suggestions.find((suggestion) => sameModel(suggestion.name, name))?.size_bytes;
