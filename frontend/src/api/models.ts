import { api } from "./client";
import type { ModelList } from "./schema";

export const useModels = () => api.useQuery("get", "/api/models");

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
