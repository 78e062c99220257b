import { Monitor, Moon, Sun } from "lucide-react";
import { useState } from "react";
import { heading } from "@/format";
import { applyTheme, storedTheme, THEMES } from "./theme";

const ICONS = { system: Monitor, light: Sun, dark: Moon };

export function ThemeSwitch() {
  const [current, setCurrent] = useState(storedTheme);
  return (
    <div className="theme-switch">
      {THEMES.map((theme) => {
        const Icon = ICONS[theme];
        const label = `${heading(theme)} theme`;
        return (
          <button
            key={theme}
            type="button"
            className="button quiet icon"
            aria-label={label}
            title={label}
            aria-pressed={theme === current}
            onClick={() => {
              applyTheme(theme);
              setCurrent(theme);
            }}
          >
            <Icon />
          </button>
        );
      })}
    </div>
  );
}
