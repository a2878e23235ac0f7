// Sending the form again asks whether the lookup has ended. The server holds each request for a moment.
setTimeout(() => document.getElementById("lookup").requestSubmit(), 1000);
