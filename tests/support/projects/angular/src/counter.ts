import { Component } from "@angular/core";
import { twice } from "./sums";

@Component({ templateUrl: "./counter.html" })
export class Counter {
  cups = 0;

  add(): void {
    this.cups += 1;
  }

  double(): void {
    this.cups = twice(this.cups);
  }
}
