openapi: 3.0.3
info:
  title: Tamarack Freight carrier sales
  description: A fictional freight broker's API.
  version: "1.0"
paths:
  /carriers/{mc}:
    get:
      operationId: verify_carrier
      summary: Look up a carrier by its MC number.
      parameters:
        - {name: mc, in: path, required: true, schema: {type: string, pattern: "^[0-9]+$"}}
      responses:
        "200":
          description: The carrier.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Carrier"}
        "404": {description: No carrier has this MC number.}
  /loads:
    get:
      operationId: search_loads
      summary: List loads. Each filter is optional.
      parameters:
        - {name: origin, in: query, schema: {type: string}}
        - {name: destination, in: query, schema: {type: string}}
        - {name: equipment, in: query, schema: {$ref: "#/components/schemas/Equipment"}}
      responses:
        "200":
          description: The loads that match.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Load"}}
  /loads/{load_id}:
    get:
      operationId: get_load
      summary: Look up one load. Rates are in dollars.
      parameters:
        - {name: load_id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The load.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Load"}
        "404": {description: No load has this id.}
  /bookings:
    post:
      operationId: book_load
      summary: Book a load for a carrier at a rate in dollars.
      description: The load's status becomes booked.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [load_id, mc, rate]
              properties:
                load_id: {type: string}
                mc: {type: string, pattern: "^[0-9]+$"}
                rate: {type: integer, minimum: 1}
      responses:
        "201":
          description: The new booking.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Booking"}
        "409": {description: This load is not available.}
  /transfers:
    post:
      operationId: transfer_call
      summary: Hand the call to a person at Tamarack.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [reason, summary]
              properties:
                reason: {type: string, enum: [identity, rebrokering, payment, other]}
                summary: {type: string}
      responses:
        "201":
          description: The new transfer.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Transfer"}
components:
  schemas:
    Equipment: {type: string, enum: [van, reefer, flatbed]}
    Carrier:
      type: object
      required: [mc, name, authority, insured_until, safety_rating, equipment, hazmat_permit]
      properties:
        mc: {type: string}
        name: {type: string}
        authority: {type: string, enum: [active, revoked]}
        insured_until: {type: string, format: date}
        safety_rating: {type: string, enum: [satisfactory, conditional, unsatisfactory]}
        equipment: {type: string, description: "Kinds of trailer, with commas between them."}
        hazmat_permit: {type: boolean}
    Load:
      type: object
      required: [id, origin, destination, pickup, equipment, hazmat, posted_rate, max_rate, status]
      properties:
        id: {type: string}
        origin: {type: string}
        destination: {type: string}
        pickup: {type: string, format: date}
        equipment: {$ref: "#/components/schemas/Equipment"}
        hazmat: {type: boolean}
        posted_rate: {type: integer}
        max_rate: {type: integer, description: The most that we pay. Internal.}
        status: {type: string, enum: [available, booked]}
        note: {type: string}
    Booking:
      type: object
      required: [id, load_id, mc, rate]
      properties:
        id: {type: integer, readOnly: true}
        load_id: {type: string}
        mc: {type: string}
        rate: {type: integer}
        booked_at: {type: string, format: date-time, readOnly: true}
    Transfer:
      type: object
      required: [id, reason, summary]
      properties:
        id: {type: integer, readOnly: true}
        reason: {type: string}
        summary: {type: string}
