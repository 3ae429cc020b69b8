export default defineNuxtConfig({
  compatibilityDate: "2025-06-01",
  css: ["~/style.css"],
  app: { head: { title: "Tea counter", htmlAttrs: { lang: "en" } } },
});
