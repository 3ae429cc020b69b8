<script setup lang="ts">
const cups = ref(0);

function show(next: number): void {
  cups.value = next;
}
</script>

<template>
  <h1>Tea counter</h1>
  <p>Cups today: {{ cups }}</p>
  <button @click="() => show(cups + 1)">Add a cup</button>
  <button @click="show(twice(cups))">Double</button>
</template>
