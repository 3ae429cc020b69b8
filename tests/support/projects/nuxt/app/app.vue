<template>
  <nav><Link to="/">Home</Link><Link to="/orders">Orders</Link></nav>
  <main><NuxtPage /></main>
</template>

<script setup>
import { NuxtLink as Link } from "#components";
</script>
