<script setup lang="ts">
const { data } = await useFetch("/api/orders");

async function order(): Promise<void> {
  data.value = await $fetch("/api/orders", { method: "POST" });
}
</script>

<template>
  <h1>Orders</h1>
  <p>Pots ordered: {{ data.pots }}</p>
  <button @click="order">Order a pot</button>
</template>
