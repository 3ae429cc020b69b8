// Model-written. The tests derive the faulty forms from this one.
import { useState } from "react";
import { Button, Card, Checkbox, FormControlLabel, MenuItem, Stack, TextField, Typography } from "@mui/material";
import { AssignmentReturn } from "@mui/icons-material";

const items: Record<string, string> = { lamp1: "Lamp", mug1: "Mug", pen1: "Pen" };

export default function Form({ submitData }: { submitData: (data: object) => void }) {
  const [chosen, setChosen] = useState<string[]>([]);
  const [method, setMethod] = useState("");
  const toggle = (id: string, on: boolean) => setChosen(on ? [...chosen, id] : chosen.filter((each) => each !== id));
  const send = () => submitData({ order_id: "#1", item_ids: chosen, payment_method_id: method });
  return (
    <Card sx={{ m: 3, p: 3, maxWidth: 480 }}>
      <Stack spacing={1}>
        <Typography variant="h5">Return items of order #1</Typography>
        {Object.entries(items).map(([id, name]) => (
          <FormControlLabel
            key={id}
            label={name}
            control={<Checkbox checked={chosen.includes(id)} onChange={(_, on) => toggle(id, on)} />}
          />
        ))}
        <TextField select label="Refund to" value={method} onChange={(event) => setMethod(event.target.value)}>
          <MenuItem value="card">Visa 4242</MenuItem>
          <MenuItem value="gift">Gift card</MenuItem>
        </TextField>
        <Button variant="contained" startIcon={<AssignmentReturn />} onClick={send}>
          Send
        </Button>
      </Stack>
    </Card>
  );
}
