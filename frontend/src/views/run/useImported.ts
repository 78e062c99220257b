import { createContext, useContext } from "react";

/** Of the run on the page; undefined until known. An imported run can only be read. */
export const Imported = createContext<boolean | undefined>(undefined);

export const useImported = () => useContext(Imported);
