import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: "../orchestrator/bakeoff/server/dashboard",
    emptyOutDir: true,
    // The Content-Security-Policy allows no font from a data: URL.
    assetsInlineLimit: 0,
    // These have light-dark(), which every colour token uses.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    // One sheet, so that the cascade does not depend on which view was opened first.
    cssCodeSplit: false,
    reportCompressedSize: false,
    // What the first paint needs comes in one request, not in a chunk per shared module.
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: "shell", tags: ["$initial"] }] } },
    },
  },
  server: { proxy: { "/api": { target: "http://127.0.0.1:8377", changeOrigin: false } } },
});
