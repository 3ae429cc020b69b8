// Model-written. It books a room with each kind of control that a form is likely to use.
import React, { useState } from "react";
import { Alert, Autocomplete, Button, Checkbox, Collapse, Dialog, DialogActions, DialogTitle } from "@mui/material";
import { FormControlLabel, MenuItem, Radio, RadioGroup, Stack, TextField, Typography } from "@mui/material";
import Paper from "@mui/material/Paper";
import { blue } from "@mui/material/colors";
import HotelIcon from "@mui/icons-material/Hotel";
import { Send } from "@mui/icons-material";

type Choice = { id: string; label: string };
const hotels: Choice[] = [
  { id: "H1", label: "Harbour Hotel" },
  { id: "H2", label: "Garden Hotel" },
];

export default function Form({ submitData }: { submitData: (data: object) => void }) {
  const [hotel, setHotel] = useState<Choice | null>(null);
  const [room, setRoom] = useState("");
  const [guests, setGuests] = useState<string[]>([]);
  const [day, setDay] = useState("");
  const [card, setCard] = useState("");
  const [agreed, setAgreed] = useState(false);
  const [asking, setAsking] = useState(false);
  const ask = (event: React.FormEvent) => setAsking(Boolean(event));
  const send = () => setTimeout(() => submitData({ hotel: hotel?.id, room, guests, day, card }), 1500);
  return (
    <Paper component="form" onSubmit={ask} sx={{ m: 2, p: 2, maxWidth: 600 }}>
      <Stack spacing={2}>
        <Typography variant="h5" color={blue[800]}>
          <HotelIcon /> Book a room
        </Typography>
        <Autocomplete
          options={hotels}
          onChange={(_, value) => setHotel(value)}
          renderInput={(params) => <TextField {...params} label="Hotel" />}
        />
        <TextField select label="Room" value={room} onChange={(event) => setRoom(event.target.value)}>
          <MenuItem value="single">Single</MenuItem>
          <MenuItem value="double">Double</MenuItem>
        </TextField>
        <TextField
          select
          label="Guests"
          SelectProps={{ multiple: true }}
          value={guests}
          onChange={(event) => setGuests(event.target.value as unknown as string[])}
        >
          <MenuItem value="Ada">Ada</MenuItem>
          <MenuItem value="Bea">Bea</MenuItem>
        </TextField>
        <TextField
          type="date"
          label="Check-in"
          slotProps={{ inputLabel: { shrink: true } }}
          value={day}
          onChange={(event) => setDay(event.target.value)}
        />
        <RadioGroup row value={card} onChange={(_, value) => setCard(value)}>
          <FormControlLabel value="c1" control={<Radio />} label="Visa" />
          <FormControlLabel value="c2" control={<Radio />} label="Gift card" />
        </RadioGroup>
        <FormControlLabel control={<Checkbox onChange={(_, on) => setAgreed(on)} />} label="I agree" />
        <Collapse in={agreed}>
          <Alert severity="success">All set.</Alert>
          <Button type="submit" variant="contained" endIcon={<Send />}>
            Book
          </Button>
        </Collapse>
      </Stack>
      <Dialog open={asking}>
        <DialogTitle>Book this room?</DialogTitle>
        <DialogActions>
          <Button onClick={send}>Yes</Button>
        </DialogActions>
      </Dialog>
    </Paper>
  );
}
