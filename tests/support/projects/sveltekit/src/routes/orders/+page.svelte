<script>
  let { data } = $props();
</script>

<h1>Orders</h1>
<p>Pots ordered: {data.pots}</p>
<form method="POST"><button>Order a pot</button></form>
