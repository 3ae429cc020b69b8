<script>
  import { twice } from "$lib/sums";

  let cups = $state(0);

  function show(next) {
    cups = next;
  }

  function double() {
    show(twice(cups));
  }
</script>

<h1>Tea counter</h1>
<p>Cups today: {cups}</p>
<button onclick={() => show(cups + 1)}>Add a cup</button>
<button onclick={double}>Double</button>
