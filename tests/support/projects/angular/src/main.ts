import { Component } from "@angular/core";
import { bootstrapApplication } from "@angular/platform-browser";
import { provideRouter, RouterLink, RouterOutlet } from "@angular/router";
import { Counter } from "./counter";

@Component({ template: "<h1>About</h1><p>It counts cups of tea.</p>" })
class About {}

@Component({
  selector: "app-root",
  imports: [RouterLink, RouterOutlet],
  template: `<nav><a routerLink="/">Home</a><a routerLink="/about">About</a></nav>
    <main><router-outlet /></main>`,
})
class App {}

const routes = [
  { path: "", component: Counter },
  { path: "about", component: About },
  { path: "**", redirectTo: "" },
];

bootstrapApplication(App, { providers: [provideRouter(routes)] });
