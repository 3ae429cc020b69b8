<script>
  import "../style.css";

  let { children } = $props();
</script>

<nav><a href="/">Home</a><a href="/orders">Orders</a></nav>
<main>{@render children()}</main>
